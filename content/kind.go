package content

import (
	"path"
	"slices"
	"strings"
)

// Suffixes in lower case, by what a file's name says of it.
var (
	jsonSuffixes = strings.Fields(".jsonc .json5 .geojson .gltf .ldtk .ldtkl .tj .tmj .tsj .world")
	textSuffixes = strings.Fields(".cfg .csv .ini .lua .md .svg .tab .tmx .toml .tsv .tsx .tx .txt .xml .yaml .yml")
	// A small grid of tiles can pass for text, and its tile 13 for a line end.
	binarySuffixes = strings.Fields(".bin .bytes .pbm .pgm .ppm .r16 .r8 .raw")

	pictureSuffixes = strings.Fields(`.apng .ase .aseprite .avif .basis .bmp .dds .exr .gif .hdr .ico .jpeg .jpg .kra .ktx .ktx2
		.mov .mp4 .ogv .pbm .pgm .png .ppm .psd .qoi .svg .tga .tif .tiff .webm .webp .xcf`)
	soundSuffixes = strings.Fields(".aac .aif .aiff .flac .it .m4a .mid .midi .mp3 .oga .ogg .opus .qoa .s3m .sf2 .wav .xm")
	fontSuffixes  = strings.Fields(".bdf .eot .fnt .otf .pcf .ttc .ttf .woff .woff2")
	mediaSuffixes = slices.Concat(pictureSuffixes, soundSuffixes, fontSuffixes)

	leftoverSuffixes = strings.Fields(".bak .orig .swp .tiled-session .tmp")
)

func hasSuffixIn(file string, suffixes []string) bool {
	return slices.Contains(suffixes, strings.ToLower(path.Ext(file)))
}

// IsMedia reports whether a file's suffix is that of a picture, a sound or a font.
// [FromFS] skips those, so that players may have their own.
func IsMedia(file string) bool { return hasSuffixIn(file, mediaSuffixes) }

// isLeftover knows what systems and editors leave in one player's folder unasked.
func isLeftover(file string) bool {
	name := strings.ToLower(path.Base(file))
	bySystem := name == "thumbs.db" || name == "desktop.ini"
	byEditor := strings.HasSuffix(name, "~") || strings.HasPrefix(name, "~$")
	return bySystem || byEditor || hasSuffixIn(name, leftoverSuffixes)
}
