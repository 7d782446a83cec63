"""Templates that extend `base.html`, and the style and scripts that come with it."""

import functools
from importlib import resources

import jinja2

from analysis.common.templates import templates_in

ASSETS = ("style.css", "chart.umd.min.js", "charts.js")


@functools.cache
def asset(name: str) -> str:
    return (resources.files("analysis.web") / "assets" / name).read_text(encoding="utf-8")


def page_templates(package: str, folder: str) -> jinja2.Environment:
    """Load a package's templates, which may extend `base.html` and import `chart.html`.

    Render a page with `served=True` if the local server sends it, and it links to the assets. With
    `served=False` it holds them, and can be saved as one file.
    """
    templates = templates_in(package, folder)
    assert templates.loader
    templates.loader = jinja2.ChoiceLoader([templates.loader, jinja2.PackageLoader("analysis.web", ".")])
    templates.globals |= {"ASSETS": ASSETS, "asset": asset}
    return templates
