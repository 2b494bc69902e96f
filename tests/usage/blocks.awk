# Prints the contents of the Markdown code blocks that are marked as the variable `fence` says.
/^```/ { inside = $0 == "```" fence; next }
inside { print }
