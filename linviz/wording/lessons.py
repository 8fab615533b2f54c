"""What a lecturer is told about a file for students."""


def size_in_words(size: int) -> str:
    return f"{size / 1e6:,.1f} MB" if size >= 1e6 else f"{max(1, round(size / 1e3))} kB"


def how_students_get_images(name: str, needed: bool, included: bool, standard: bool) -> str:
    if not needed:
        return "Students need nothing else."
    if included:
        return "The images are in it."
    if standard:
        return f"linviz offers {name} to students who do not have it."
    return f"Students need their own copy of {name}, best in the same folder as the file."
