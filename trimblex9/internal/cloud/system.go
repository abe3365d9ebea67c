package cloud

// Unit is the unit of a coordinate, in words.
type Unit string

// The units.
const (
	Unstated    Unit = ""
	Metres      Unit = "m"
	Feet        Unit = "ft"
	SurveyFeet  Unit = "US survey ft"
	Millimetres Unit = "mm"
	Centimetres Unit = "cm"
	Inches      Unit = "in"
	Degrees     Unit = "degrees"
	OtherUnit   Unit = "the unit of its coordinate system"
)

// System is a map's coordinate system. It is passed on, and never applied.
type System struct {
	Name    string // such as "EPSG:2056", if it has one apart from its WKT
	WKT     string
	GeoTIFF map[uint16][]byte // by the id of its LAS record

	Unit, HeightUnit Unit
}

// IsOnlyAUnit reports whether the system names no map.
func (s *System) IsOnlyAUnit() bool { return s.Name == "" && s.WKT == "" && s.GeoTIFF == nil }

// InMetres reports whether no axis is stated to have another unit.
func (s *System) InMetres() bool {
	metric := func(u Unit) bool { return u == Metres || u == Unstated }
	return metric(s.Unit) && metric(s.HeightUnit)
}
