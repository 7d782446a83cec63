"""Serves the viewer's pages to this computer."""

import os
import sys
import threading
import webbrowser
from importlib import resources
from pathlib import Path

from analysis.errors import UserError
from experiment.local_server import Answer, Reply, asset_reply, local_server
from experiment.terminal import say, warn
from experiment.viewer.lists import Place
from experiment.viewer.pages import page_at
from experiment.viewer.roster import Roster


def view(path: Path, *, port: int, config: Path | None, include_pilots: bool, in_browser: bool) -> None:
    roster = Roster(path, config=config, include_pilots=include_pilots)
    notices, problems = roster.omitted.notices, roster.omitted.problems
    if len(roster.entries) <= 1 and not roster.shown():
        for entry in roster.entries.values():
            is_unreadable = isinstance(entry.identity, UserError)
            problems.append(
                str(entry.identity) if is_unreadable else "The participant has, or may have, withdrawn."
            )
        raise UserError("\n".join([f"Nothing in {path} can be shown.", *notices, *problems]))
    for text in (*notices, *problems):
        warn(f"Note: {text}")
    with local_server(answer_from(roster), port, name="viewer") as server, roster.scoring_in_the_background():
        say(f"The viewer is at {server.url} and only this computer can open it. Ctrl-C stops it.")
        # With no display, Python would start a text browser in this terminal.
        if in_browser and (sys.platform != "linux" or {"DISPLAY", "WAYLAND_DISPLAY"} & set(os.environ)):
            threading.Thread(target=webbrowser.open, args=(server.url,), daemon=True).start()
        server.serve_forever()


def answer_from(roster: Roster) -> Answer:
    folder = resources.files("experiment.viewer") / "assets"
    assets = {
        f"/assets/{name}": asset_reply(name, (folder / name).read_text(encoding="utf-8"))
        for name in ("viewer.css", "replay.js", "navigation.js")
    }

    def answer(address: str, query: dict[str, str]) -> Reply | None:
        if address != "/":
            return assets.get(address)
        return Reply(page_at(roster, Place.of_query(query), is_check="check" in query).encode())

    return answer
