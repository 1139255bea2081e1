"""The three-matrix model, p(w|d) = Σ_t Σ_c φ_wt ψ_tc π_cd, in which c is an author or a tag."""
