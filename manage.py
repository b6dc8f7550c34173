#!/usr/bin/env python
from sigstudy.cli import main

if __name__ == "__main__":
    main()
