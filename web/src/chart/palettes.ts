// Ten colours each, of middling lightness so that they serve on every theme. `ramp` colours a heat map.

export const palettes = {
  harbour: {
    name: "Harbour",
    ramp: "viridis",
    colours: "#12948a #e8833a #5b7fe0 #d6577f #c9a400 #9467d0 #5aa84a #3fb0dc #a9744f #8a929c",
  },
  accessible: {
    name: "Colour-blind safe",
    ramp: "cividis",
    colours: "#0f7fc4 #e69f00 #009e73 #cc79a7 #56b4e9 #d55e00 #b8ad1f #7f6fd1 #999999 #a8456b",
  },
  vivid: {
    name: "Vivid",
    ramp: "turbo",
    colours: "#2f7bff #ff4f5e #12b76a #f5a300 #b055f7 #00b8d4 #f25cc1 #8fb800 #ff7a29 #7d8aa5",
  },
  earth: {
    name: "Earth",
    ramp: "ylorbr",
    colours: "#b8623d #6f9552 #d4a239 #4f8796 #96688a #a39171 #cf8573 #47876b #7f86b8 #8c8c84",
  },
  dusk: {
    name: "Dusk",
    ramp: "magma",
    colours: "#7d6be0 #e570a0 #eda04e #4aa3d4 #b56bc9 #4fb39c #dc6a5c #93a0e8 #b3a850 #8b8aa0",
  },
} as const;

export type PaletteName = keyof typeof palettes;

export const maxSeries = 10;

export const coloursOf = (name: PaletteName) => palettes[name].colours.split(" ");
