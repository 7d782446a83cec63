"""Sets up Jinja, which fills in the templates of the report and of the other pages."""

import jinja2


def templates_in(package: str, folder: str) -> jinja2.Environment:
    """Load a package's templates. Text is escaped in HTML, and a name with no value is an error."""
    return jinja2.Environment(
        loader=jinja2.PackageLoader(package, folder),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
    )
