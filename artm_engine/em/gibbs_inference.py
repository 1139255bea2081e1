from artm_engine.em.gibbs.inference import sample_theta as sample_theta
