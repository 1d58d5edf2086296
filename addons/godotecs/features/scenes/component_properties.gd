@tool
extends RefCounted
## Exposes components as inspector properties. The rows come from src/editor/inspector/property-rows.ts.

const PREFIX := "ecs|"
## An empty final property, in whose position the inspector plugin adds its buttons.
const END := &"ecs|"
const ENABLED_KEY := "$enabled"

## Keyed by property name.
var rows: Dictionary[StringName, Dictionary] = {}
var _layout: Array = []


## URI-encodes [param component] and [param field], so that the inspector does not split the name into sections. [param
## kind] is the row's kind.
static func get_property_name(kind: String, component: String, field := "") -> StringName:
	return StringName(PREFIX + "|".join([kind, component.uri_encode(), field.uri_encode()]))


## Returns the component and field names of [param property], or an empty array if it is not a field property.
static func parse_property_name(property: StringName) -> PackedStringArray:
	if not property.begins_with(PREFIX + "field|"):
		return []
	return [property.get_slice("|", 2).uri_decode(), property.get_slice("|", 3).uri_decode()]


## Returns a modified copy of [param components], because scenes and the undo history may share the original.
static func with_field(components: Dictionary, component: String, field: String, value: Variant) -> Dictionary:
	var copy := components.duplicate(true)
	if copy.get(component) is Dictionary:
		copy[component][field] = value
	return copy


static func without_field(components: Dictionary, component: String, field: Variant) -> Dictionary:
	var copy := components.duplicate(true)
	if copy.get(component) is Dictionary:
		copy[component].erase(field)
	return copy


## Returns whether the layout changed, in which case the inspector must be rebuilt.
func update(new_rows: Array) -> bool:
	var old_layout := _layout
	rows = {}
	_layout = []
	for row: Dictionary in new_rows:
		rows[get_property_name(row.kind, row.component, row.get("field", ""))] = row
		var row_layout := row.duplicate()
		row_layout.erase("value")
		_layout.append(row_layout)
	return _layout != old_layout


func get_properties() -> Array[Dictionary]:
	var properties: Array[Dictionary] = []
	for property in rows:
		var row := rows[property]
		properties.append({
			"name": property,
			"type": row.get("type", TYPE_NIL),
			"hint": row.get("hint", PROPERTY_HINT_NONE),
			"hint_string": row.get("hint_string", ""),
			"usage": PROPERTY_USAGE_EDITOR | (PROPERTY_USAGE_READ_ONLY if row.get("locked") else 0),
		})
	properties.append({"name": END, "type": TYPE_NIL, "usage": PROPERTY_USAGE_EDITOR})
	return properties


func get_value(property: StringName) -> Variant:
	var value: Variant = rows[property].get("value") if property in rows else null
	# The inspector mutates Arrays and Dictionaries, so without a copy it would record no change to undo.
	return value.duplicate(true) if value is Array or value is Dictionary else value


func can_revert(property: StringName) -> bool:
	return property in rows and rows[property].has("default")


func get_default(property: StringName) -> Variant:
	return rows[property].get("default") if property in rows else null


## Returns a modified copy of [param components]. A default value is not stored, so it tracks the default in the code.
func edit_property(components: Dictionary, property: StringName, value: Variant) -> Dictionary:
	var names := parse_property_name(property)
	var default: Variant = get_default(property)
	if value == null or (typeof(value) == typeof(default) and value == default):
		return without_field(components, names[0], names[1])
	return with_field(components, names[0], names[1], value)
