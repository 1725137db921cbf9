"""The parts of UserTold's format that switch on extras: capabilities, host actions and tools."""

from typing import Annotated, Literal

from pydantic import BeforeValidator, Discriminator, Field, Tag

from studies.fields import Part, choice, number

Name = Annotated[str, Field(min_length=1, max_length=100)]
Prose = Annotated[str, Field(max_length=20_000)]
AnalysisSwitch = Annotated[
    bool | None,
    Field(description="Keep private notes while observing, for the debrief. On unless false."),
]


class Capabilities(Part):
    realtime_analysis: AnalysisSwitch = None
    realtime_page_context: bool = False
    realtime_site_search: bool = False
    realtime_knowledge_query: bool = False
    realtime_visual_snapshots: bool = False
    realtime_visual_guidance: bool = False
    realtime_same_origin_navigation: bool = False


class Navigation(Part):
    allowed_paths: tuple[Annotated[str, Field(max_length=300, pattern="^/")], ...] = Field(
        (), max_length=50, description="Path prefixes on the same origin."
    )


class HostAction(Part):
    type: Annotated[Literal["highlight", "scroll_to", "navigate"], BeforeValidator(choice)] = Field(
        description="What to do on the page."
    )
    selector: str | None = Field(
        None, min_length=1, max_length=300, description="The element to highlight or scroll to."
    )
    url: str | None = Field(None, min_length=1, max_length=2048, description="Where to navigate.")
    label: str | None = Field(None, max_length=300)
    duration_ms: Annotated[int, Field(ge=0, le=60_000), BeforeValidator(number)] | None = None


class Parameter(Part):
    type: str = Field(min_length=1, max_length=40)
    description: Prose | None = None
    enum: tuple[Annotated[str, Field(max_length=300)], ...] = Field((), max_length=50)


class Parameters(Part):
    type: Literal["object"]
    properties: dict[str, Parameter] = Field(max_length=50)
    required: tuple[str, ...] = Field((), max_length=50)


class FunctionTool(Part):
    type: Annotated[Literal["function"], BeforeValidator(choice)] = "function"
    name: Name
    description: str = Field(min_length=1, max_length=20_000)
    parameters: Parameters


class McpTool(Part):
    type: Annotated[Literal["mcp"], BeforeValidator(choice)]
    server_label: Name
    server_url: str | None = Field(None, max_length=2048, pattern="^https://")
    connector_id: Name | None = None
    allowed_tools: tuple[str, ...] = Field((), max_length=50)
    require_approval: Annotated[Literal["never", "always"], BeforeValidator(choice)] | None = None
    server_description: Prose | None = None


def _kind_of_tool(tool: object) -> str:
    kind = tool.get("type") if isinstance(tool, dict) else getattr(tool, "type", None)
    return "McpTool" if choice(kind) == "mcp" else "FunctionTool"


Tool = Annotated[
    Annotated[FunctionTool, Tag("FunctionTool")] | Annotated[McpTool, Tag("McpTool")],
    Discriminator(_kind_of_tool),
]
