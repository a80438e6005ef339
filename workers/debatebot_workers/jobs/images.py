"""The mock-ups and diagrams in a subject's texts, made ready for a model."""

import base64
import html
import io
import re
from collections.abc import Callable, Iterator, Mapping

from markdown_it import MarkdownIt
from PIL import Image as Pillow
from PIL import ImageOps

from debatebot.core.base import DebatebotError
from debatebot.core.evidence import Exhibit, Image, Part

_MOST_IMAGES = 8
_LONGEST_SIDE = 1568  # pixels: text on a screenshot stays legible, for at most 3,136 tokens
_MOST_PIXELS = 40_000_000
_LARGEST_PNG = 1_000_000  # bytes; beyond that it is a photograph
_LONGEST_CAPTION = 200
_TAG = re.compile(r"""<img\b[^<>]*?\ssrc=["']([^"'<>]+)""", re.IGNORECASE)


def read_images(texts: Mapping[str, str], fetch: Callable[[str], bytes]) -> Iterator[Exhibit | Part]:
    """`texts` are keyed by where they were found. An image that can't be read is listed as an unread Part."""
    found: dict[str, tuple[str, str]] = {}
    for place, text in texts.items():
        for url, caption in _images_in(text):
            found.setdefault(url, (place, caption[:_LONGEST_CAPTION]))
    for number, (url, (place, caption)) in enumerate(list(found.items())[:_MOST_IMAGES], 1):
        label = f"image {number}"
        part = Part(name=f"{label} in {place}")
        try:
            image = _prepared(label, fetch(url))
        except DebatebotError as error:
            yield part.unread(str(error))
        else:
            yield Exhibit(title=part.name, text=f"Caption: {caption or 'none'}", part=part, image=image)
    if len(found) > _MOST_IMAGES:
        yield Part(name=f"{len(found) - _MOST_IMAGES} more of the images").unread(f"only {_MOST_IMAGES} are read")


def _images_in(text: str) -> Iterator[tuple[str, str]]:
    """Each one's URL and caption."""
    if "![" not in text and "<img" not in text.lower():
        return
    for block in MarkdownIt("commonmark").parse(text):
        for token in block.children or [block]:
            if token.type == "image":
                yield str(token.attrs["src"]), token.content
            elif token.type in ("html_block", "html_inline"):
                yield from ((html.unescape(url), "") for url in _TAG.findall(token.content))


def _prepared(label: str, content: bytes) -> Image:
    """Re-encoded, so that a provider gets only pixels, in a format and a size that it takes."""
    try:
        with Pillow.open(io.BytesIO(content), formats=("PNG", "JPEG", "GIF", "WEBP")) as original:
            if original.width * original.height > _MOST_PIXELS:
                raise Pillow.DecompressionBombError
            picture = ImageOps.exif_transpose(original).convert("RGBA")
    except Pillow.DecompressionBombError:
        raise DebatebotError(f"it has over {_MOST_PIXELS // 1_000_000} million pixels") from None
    except (OSError, ValueError, SyntaxError):
        raise DebatebotError("it isn't a whole PNG, JPEG, GIF or WebP file") from None
    picture.thumbnail((_LONGEST_SIDE, _LONGEST_SIDE))
    page = Pillow.new("RGB", picture.size, "white")  # a diagram's transparent background would turn black
    page.paste(picture, mask=picture)
    for kind in ("png", "jpeg"):
        page.save(file := io.BytesIO(), kind)
        if file.tell() <= _LARGEST_PNG:
            break
    data = base64.b64encode(file.getvalue()).decode()
    return Image(label=label, media_type=f"image/{kind}", data=data, width=page.width, height=page.height)
