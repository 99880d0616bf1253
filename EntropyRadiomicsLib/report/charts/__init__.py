"""Which figures a study gets, each with its numbers and its legend. `plots` draws them."""
