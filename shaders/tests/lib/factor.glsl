T factor() { return T(FACTOR); }
