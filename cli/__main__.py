"""`python -m nlplab`."""

from nlplab.main import main

main()
