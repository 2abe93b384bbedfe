"""The transfer job: a tagger for a language from its relative's corpus."""
