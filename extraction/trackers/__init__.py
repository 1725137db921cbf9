"""Linear and GitHub behind one protocol, and the text that is sent to them."""
