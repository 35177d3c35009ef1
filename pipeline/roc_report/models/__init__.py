"""Model kinds: a Learner is fitted to a sample, and what it learnt scores any rows."""
