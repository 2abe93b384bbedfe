"""The jobs that train taggers and tag corpora."""
