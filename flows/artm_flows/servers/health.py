"""A container's health check: `python -m artm_flows.servers.health --host H --port N NAME`."""

import argparse
import sys

from artm_flows.servers import access, control

if __name__ == "__main__":
    services = {each.name: each for each in control.SERVICES}
    parser = argparse.ArgumentParser(description="Exit with 0 if a server answers.")
    parser.add_argument("name", choices=services)
    parser.add_argument("--host", required=True)
    parser.add_argument("--port", type=int, required=True)
    given = parser.parse_args()
    password = access.password_for(given.host) or ""
    sys.exit(not control.Server(services[given.name], 0, given.port, given.host, password).answers(5))
