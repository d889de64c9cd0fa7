"""Reading what people hand in: archives, folders, notebooks and the answers in them."""
