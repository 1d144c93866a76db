"""The document as HTML, and its tables as CSV and LaTeX. All escaping happens here."""
