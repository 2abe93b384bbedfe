"""The models that carry a tagger from one language to a related one."""
