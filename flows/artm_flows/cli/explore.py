"""`artm explore`."""

import argparse
import sys

from artm_flows.cli.flags import add_flags, add_model
from artm_flows.cli.servers import port
from artm_flows.cli.terminal import plain
from artm_flows.plugins import import_plugins
from artm_flows.servers import access
from artm_flows.tracking.environment import LOOPBACK

USUAL_PORT = 8750


def configure(parser: argparse.ArgumentParser, command: str) -> None:
    parser.usage = "%(prog)s MODEL [options]"
    add_model(parser)
    parser.add_argument(
        "--host", help=f"Default: {LOOPBACK}. Any other host needs a password in {access.PASSWORD}."
    )
    text = f"Default: {USUAL_PORT}. A free port is used if this one is taken."
    parser.add_argument("--port", type=port, metavar="N", help=text)
    add_flags(parser, ["plugins", "entities"], show_defaults=False)
    parser.set_defaults(action=_explore, host=LOOPBACK, port=USUAL_PORT, plugins=[], entities=None)


def _explore(reference: str, host: str, port: int, plugins: list[str], entities: str | None) -> None:
    access.password_for(host)
    from artm_flows.browsing.app import application
    from artm_flows.browsing.indexes import open_index
    from artm_flows.servers.listening import serve

    import_plugins(plugins)
    index = open_index(reference, entities=entities)
    print(f"Preparing the explorer of {len(index):,} documents", file=sys.stderr)
    app = application(index)
    serve(app, host, port, lambda url: print(plain(f"Explorer  {url}  (Ctrl-C stops it)"), flush=True))
