"""The script's JSON Schema, for editors. It describes the plain spelling; the loader takes more."""

from typing import Any

from pydantic.json_schema import GenerateJsonSchema, JsonSchemaValue
from pydantic_core import core_schema

from studies.script import Script
from studies.unused import NOT_ACTED_ON


class _ForEditors(GenerateJsonSchema):
    """Leaves out the nulls, empty defaults and titles that would crowd an editor's hints."""

    def nullable_schema(self, schema: core_schema.NullableSchema) -> JsonSchemaValue:
        return self.generate_inner(schema["schema"])

    def default_schema(self, schema: core_schema.WithDefaultSchema) -> JsonSchemaValue:
        if isinstance(schema.get("default"), str | int):
            return super().default_schema(schema)
        return self.generate_inner(schema["schema"])

    def field_title_should_be_set(self, schema: object) -> bool:
        return False


def json_schema() -> dict[str, Any]:
    schema = Script.model_json_schema(schema_generator=_ForEditors)
    schema["title"] = "thinkaloud study script"
    schema["properties"]["$schema"] = {"type": "string", "description": "Where this schema is."}
    segment = schema["$defs"]["Segment"]
    segment["properties"]["advance_when"]["pattern"] = r"^(url|action):\s*\S"
    segment["allOf"] = [
        _in_mode("speak", {"required": ["speak_text"]}),
        _in_mode(
            "observe",
            {"anyOf": [{"required": ["instruction"]}, {"required": ["conductor_context"]}]},
        ),
    ]
    for part in schema["$defs"].values():
        for key, shape in part["properties"].items():
            if key in NOT_ACTED_ON:
                note = f"Accepted, but {NOT_ACTED_ON[key][0]}"
                shape["description"] = f"{shape.get('description', '')} {note}".strip()
    return {"$schema": GenerateJsonSchema.schema_dialect, **schema}


def _in_mode(mode: str, then: dict[str, Any]) -> dict[str, Any]:
    return {"if": {"properties": {"mode": {"const": mode}}, "required": ["mode"]}, "then": then}
