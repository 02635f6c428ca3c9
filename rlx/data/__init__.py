"""Storage with named columns, and the samplers that serve batches from it."""
