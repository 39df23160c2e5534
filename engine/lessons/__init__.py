"""The course: lessons as text files, the claims that they make, and the learner's progress."""
