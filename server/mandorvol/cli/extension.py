"""mandorvol extension"""

from pathlib import Path

import click

from mandorvol.cli._options import json_option, print_result, study_folder


@click.command()
@study_folder
@click.option(
    "--out", required=True, type=click.Path(file_okay=False, path_type=Path), help="Where to write."
)
@json_option
def command(folder: Path, out: Path, as_json: bool) -> None:
    """Build the extension, store packages and policy files."""
    from mandorvol.builds import write_distribution
    from mandorvol.study import load_study

    study = load_study(folder)
    written = [str(path) for path in write_distribution(study, out)]
    lines = [
        "Wrote:",
        *(f"  {path}" for path in written),
        "",
        'To try it, open chrome://extensions, turn on "Developer mode", choose "Load unpacked"',
        f"and pick {(out / 'unpacked').resolve()}",
    ]
    if not (study.extension.chrome_url and study.extension.firefox_url):
        lines += [
            "",
            "The policy files hold placeholders until you have published the packages and given",
            "chrome_url and firefox_url under [extension] in study.toml.",
        ]
    print_result(as_json, {"written": written}, "\n".join(lines))
