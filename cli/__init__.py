"""nlplab: a terminal laboratory for NLP, neural networks and contest algorithms."""
