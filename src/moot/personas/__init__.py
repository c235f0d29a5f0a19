"""Private: the persona schema, team selection and the bundled personas."""
