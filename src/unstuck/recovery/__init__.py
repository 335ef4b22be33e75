"""What to do with a stuck run: report it, hand it off, park it, remember it. Import the module that you need."""
