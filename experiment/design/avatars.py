"""Each partner's colour or picture."""

import base64
import hashlib
from collections.abc import Mapping, Sequence
from pathlib import Path

from analysis.errors import UserError, require_file
from analysis.session.header import StoredPicture
from analysis.task.partners import Partner
from experiment.design.config import Protocol
from stimuli import palette

PICTURES_FOLDER = "pictures"
MAX_PICTURE_MB = 30
MAX_PICTURE_PIXELS = 80e6


def avatars(
    partners: Sequence[Partner], pictures: Mapping[str, StoredPicture]
) -> dict[str, palette.Colour | bytes]:
    """Give each partner's colour, or their picture as a PNG. Those with neither take the colours that are free."""
    own = {one.name: _colour(one.name, one.colour) for one in partners if one.colour}
    free = (colour for colour in palette.PARTNER_COLOURS.values() if colour not in own.values())
    return {
        one.name: base64.b64decode(pictures[one.name].png) if one.picture else own.get(one.name) or next(free)
        for one in partners
    }


def load_pictures(protocol: Protocol, homes: Sequence[Path]) -> dict[str, StoredPicture]:
    """Read the partners' pictures from the study's pictures folder, and check their colours too."""
    partners, grey = protocol.game.seats, protocol.layout.background_grey
    pictures = {
        one.name: _picture(_find(one.name, one.picture, homes), grey) for one in partners if one.picture
    }
    avatars(partners, pictures)
    return pictures


def _colour(partner: str, colour: str) -> palette.Colour:
    from PIL import ImageColor

    try:
        red, green, blue, *_ = ImageColor.getrgb(colour)
    except ValueError:
        raise UserError(
            f"The partner {partner} has the colour '{colour[:40]}', which is unknown. "
            'Give an English name, such as green, or a code in quotes, such as "#cc3366".'
        ) from None
    given = (min(red, 255), min(green, 255), min(blue, 255))
    return palette.PARTNER_COLOURS.get(colour.lower()) or palette.at_luminance(
        given, palette.AVATAR_LUMINANCE
    )


def _find(partner: str, picture: str, homes: Sequence[Path]) -> Path:
    name = picture.replace("\\", "/").removeprefix(f"{PICTURES_FOLDER}/")
    places = [home / PICTURES_FOLDER / name for home in homes]
    if "/" in name or len(name) > 100 or not any(place.is_file() for place in places):
        raise UserError(
            f"The partner {partner} has the picture {picture[:120]}, which is not in {homes[0] / PICTURES_FOLDER}. "
            "Put the file there, and give its name with its ending."
        )
    return next(place for place in places if place.is_file())


def _picture(path: Path, grey: int) -> StoredPicture:
    from PIL import Image

    from stimuli.portraits import portrait

    require_file(path, max_mb=MAX_PICTURE_MB)
    try:
        with Image.open(path, formats=("PNG", "JPEG", "BMP", "GIF", "TIFF", "WEBP")) as image:
            if image.width * image.height > MAX_PICTURE_PIXELS:
                raise Image.DecompressionBombError
            png = portrait(image, grey)
    except Image.DecompressionBombError:
        raise UserError(
            f"{path} has over {MAX_PICTURE_PIXELS / 1e6:.0f} million pixels. Save a smaller copy."
        ) from None
    except (OSError, ValueError, SyntaxError):
        raise UserError(f"{path} cannot be read as a picture. Save it again as a PNG or a JPEG.") from None
    if png is None:
        raise UserError(
            f"{path} is too dark to be matched in luminance with the other partners. "
            "Give it a lighter background, or use another picture."
        )
    checksum = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
    return StoredPicture(source_sha256=checksum, png=base64.b64encode(png).decode())
