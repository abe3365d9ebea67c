package scannersim

import "github.com/devicemcp/devicemcp/trimblex9/internal/scanner"

// modes are the four of the real scanner's eight whose figures are known.
var modes = []scanner.Mode{
	mode(
		scanner.Mode{
			Name:         "STD_L0",
			Range:        30,
			Spacing:      0.0015079644737231006,
			Points:       6799768,
			FileSize:     36700160,
			ScanTime:     50,
			EDMFrequency: 500000,
		},
		17,
		38,
	),
	mode(
		scanner.Mode{
			Name:         "STD_L1",
			Range:        150,
			Spacing:      0.0007539822368615503,
			Points:       27199074,
			FileSize:     104857600,
			ScanTime:     123,
			EDMFrequency: 500000,
		},
		69,
		40,
	),
	mode(
		scanner.Mode{
			Name:         "STD_L2",
			Range:        150,
			Spacing:      0.0005026548245743669,
			Points:       61197916,
			FileSize:     225443840,
			ScanTime:     213,
			EDMFrequency: 500000,
		},
		156,
		42,
	),
	mode(
		scanner.Mode{
			Name:         "HS_L1",
			Range:        150,
			Spacing:      0.0011309778792038423,
			Points:       12088380,
			FileSize:     41943040,
			ScanTime:     147,
			EDMFrequency: 166666,
		},
		51,
		42,
	),
}

func mode(m scanner.Mode, acquisitionS, constantS float64) scanner.Mode {
	m.AreaScanTime.AcquisitionTime = acquisitionS
	m.AreaScanTime.ConstantTime = constantS
	return m
}

func modeNamed(name string) (scanner.Mode, bool) {
	for _, m := range modes {
		if m.Name == name {
			return m, true
		}
	}
	return modes[0], false
}
