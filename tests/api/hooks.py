"""Tells schemathesis what the OpenAPI file says only in words: a field that is null counts as left out."""

import schemathesis


def has_null_field(value):
    if isinstance(value, dict):
        return any(field is None or has_null_field(field) for field in value.values())
    return isinstance(value, list) and any(map(has_null_field, value))


@schemathesis.hook
def filter_case(context, case):
    return not has_null_field(case.body)
