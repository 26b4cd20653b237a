"""What requests hold. A parameter that is not known is refused, so that a typo never widens a search."""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict, Field, FiniteFloat, StrictBool, StrictInt

from rfpa_catalog import Filters
from rfpa_web import limits

OnePerType = Annotated[bool, Field(description="Leave out the repeats of a flat.")]
Text = Annotated[str, Field(max_length=4096)]
PlanId = Annotated[Text, Field(description="A `plan_id`.", examples=["Mill Lane/block-a.ifc#A"])]
FileId = Annotated[Text, Field(description="A plan's `source`.", examples=["Mill Lane/block-a.ifc"])]
Span = Annotated[Text | None, Field(description="Such as `2`, `60:75`, `3:` or `:80`.")]
Limit = Annotated[int, Field(ge=0, le=limits.PAGE_ROWS)]
Value = StrictBool | StrictInt | FiniteFloat | str


class Parameters(BaseModel):
    """The base of every request's parameters or body."""

    model_config = ConfigDict(extra="forbid", str_min_length=0)  # with any bound, invalid Unicode is refused


class PageQuery(Parameters):
    """One page of rows."""

    limit: Limit = 48
    offset: int = Field(0, ge=0, le=10**9)


class SearchQuery(Parameters):
    """A phrase and filters. A plan must meet them all."""

    q: Text = Field("", description="A phrase.", examples=["two-bed plans with south balcony"])
    bedrooms: Span = None
    bathrooms: Span = None
    balconies: Span = None
    area: Span = None
    project: Text | None = None
    category: Text | None = Field(None, description="As a row spells it, or its first parts.")
    where: list[Text] = Field(
        [], max_length=20, description="Of an own field, as `status=built`, `cost>=200` or `cost=200:300`."
    )
    conditions: list[Text] = Field(
        [], max_length=20, description="More phrases, each read by itself: no word in one reaches another."
    )

    def filters(self) -> Filters:
        """The filters, as the library takes them. A form's empty box is no filter."""
        return {
            "bedrooms": self.bedrooms or None,
            "bathrooms": self.bathrooms or None,
            "balconies": self.balconies or None,
            "area": self.area or None,
            "project": self.project or None,
            "category": self.category or None,
            "where": self.where,
            "conditions": self.conditions,
        }


class Selection(Parameters):
    """Plans by their ids; or those of a project, of a phrase, or of both."""

    plans: list[PlanId] = []
    project: Text | None = None
    find: Text | None = Field(None, description="A phrase, such as `all plans`.")


class Correction(Selection):
    """What to put right. It survives a new upload of the same file."""

    north: FiniteFloat | Literal["file"] | None = Field(
        None, description="Degrees clockwise from +y in the plan's source. `file` withdraws the correction."
    )
    rooms: dict[str, str | None] = Field(
        {}, description="The type for each room name or `room_id`. Null withdraws the correction."
    )
    reviewed: bool = Field(False, description="Accept the bedroom count as it stands.")
    fields: dict[str, Value | list[Value] | None] = Field({}, description="The firm's own; null removes one.")


class Removal(Selection):
    """Plans to delete."""

    force: bool = Field(False, description="Destroy their corrections, and what was added to them, too.")


class UploadOptions(Parameters):
    """Where files go, and how they are read."""

    project: str = Field(max_length=200, pattern=r"^[^/\x00-\x1f]*[^/\s\x00-\x1f][^/\x00-\x1f]*$")
    north: FiniteFloat | None = Field(
        default=None, description="Degrees clockwise from +y, in place of the files'."
    )
    profile: str | None = Field(default=None, description="The text of a profile, in TOML.")
    loader: str | None = None
    replace: bool = Field(default=False, description="Let another building take a stored file's name.")
    supersedes: Text | None = Field(
        default=None, description="The id of a stored file of the project, which the one file sent revises."
    )
