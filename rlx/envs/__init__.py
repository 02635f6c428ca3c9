"""The bundled, live and Gymnasium envs behind one interface, and the reward schemes."""
