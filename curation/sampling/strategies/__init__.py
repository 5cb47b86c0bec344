"""The sampling strategies: random, stratified and targeted."""
