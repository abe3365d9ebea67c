package font

// Hand is a handwriting face, with figures measured from its file.
type Hand struct {
	Name, File string
	Cursive    bool
	Figures

	sha256 string // of a face that is downloaded
}

// Figures say how a face behaves under a pen.
type Figures struct {
	Passes float64 // strokes in l H n o e s t i, over a person's 12
	// Aperture is the narrowest opening of s a e o g, in hundredths of the file's
	// units: millimetres, were its capitals the 500 units that it declares, at 5 mm.
	Aperture float64
	Capital  float64 // the real height of H, in the file's units
	Minimum  int     // strokes in the word "minimum"; 0 for print
}

// Hands lists the handwriting faces.
var Hands = []Hand{
	{
		"cursive2",
		"EMSCapitol",
		true,
		Figures{1, 2.05, 1011, 4},
		"5be6336f5626f17bb13fb40600de4e02aaca77ea820cd043197ee84b37d0b219",
	},
	{
		"italienne",
		"EMSSwiss",
		true,
		Figures{1.17, 1.86, 920, 5},
		"c31c96983126f5f8ed9ccc11f0738ff4ffe6618a107d5ba10f3250cc87c1067c",
	},
	{
		"brush",
		"EMSBrush",
		true,
		Figures{1, 0.89, 973, 5},
		"8235491ed8edbc4dfb1fc1bd3b64530385fb8271beabff7d780935681803dc16",
	},
	{"allure", "EMSAllure", true, Figures{1.25, 0.59, 825, 5}, ""},
	{
		"delight",
		"EMSDelight",
		false,
		Figures{1, 3.5, 656, 0},
		"fc4bb65562e19174264c80a1d1a9db978232c4a407202cc0f636b0337c733508",
	},
	{"architect", "EMSTech", false, Figures{0.75, 2.74, 677, 0}, ""},
	{
		"pancakes",
		"EMSPancakes",
		false,
		Figures{0.92, 2, 598, 0},
		"49be6c6acb684765dac84d80824abfc3d5272cd8404bdacde701a65eb9786742",
	},
	{
		"casual",
		"EMSCasualHand",
		false,
		Figures{0.92, 1.78, 875, 0},
		"5662a9717abf6efe0f1969eafe5a94be51f7886ae90bb4521102f0622f74f25d",
	},
	{"neutral", "EMSReadability", false, Figures{0.75, 1.67, 630, 0}, ""},
	{"elfin", "EMSElfin", false, Figures{1, 0.18, 797, 0}, ""},
	{"felix", "EMSFelix", false, Figures{0.83, 2.24, 665, 0}, ""},
	{"nixish", "EMSNixish", false, Figures{0.75, 1.29, 659, 0}, ""},
	{"osmotron", "EMSOsmotron", false, Figures{0.75, 4.88, 646, 0}, ""},
}
