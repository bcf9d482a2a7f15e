#!/usr/bin/env python
from annotation.cli.main import main

if __name__ == "__main__":
    main()
