package report

import "dsh-doctor/internal/doctor"

func (p *Printer) tried(*doctor.Tried) {}
