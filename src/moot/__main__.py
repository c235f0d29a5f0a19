import sys

from moot.cli.main import main

sys.exit(main())
