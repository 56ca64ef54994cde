import sys

from tekmemo_git.cli.main import main

sys.exit(main())
