package vector

type V struct{ X, Y float64 }

func (v V) Scale(k float64) V   { return V{v.X * k, v.Y * k} }
func (v V) Rounded(k float64) V { return V{X: float64(v.X * k), Y: float64(v.Y * k)} }
func (v V) Add(w V) V           { return V{v.X + w.X, v.Y + w.Y} }
