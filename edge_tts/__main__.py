import sys

from edge_tts.cli import main

sys.exit(main())
