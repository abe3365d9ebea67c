package report

// Check is one test of a result.
type Check struct {
	Name   string   `json:"name"`
	OK     bool     `json:"ok"`
	Value  *float64 `json:"value,omitempty"`
	Unit   string   `json:"unit,omitempty"`
	Detail string   `json:"detail,omitempty"`
}
