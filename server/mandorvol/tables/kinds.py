"""Whose data a count, export or report shows."""

from mandorvol.store import Kind, Store


def default_kind(store: Store) -> Kind:
    """Real people as soon as there are any, otherwise simulated ones. Pilots only on request."""
    counts = store.participants.counts()
    if counts.get("real") or not counts.get("simulated") or store.erasure.counts("real"):
        return "real"
    return "simulated"
