"""`python -m artm_flows` is the `artm` command."""

from artm_flows.cli import main

raise SystemExit(main())
