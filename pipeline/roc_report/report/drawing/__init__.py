"""How any chart is laid out and drawn. Knows nothing of models or results."""
