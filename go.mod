module dsh-doctor

go 1.26.0
