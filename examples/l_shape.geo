// gmsh -2 -format msh22 l_shape.geo
h = 0.25;
Point(1) = {0, 0, 0, h}; Point(2) = {1, 0, 0, h}; Point(3) = {1, 1, 0, h};
Point(4) = {-1, 1, 0, h}; Point(5) = {-1, -1, 0, h}; Point(6) = {0, -1, 0, h};
For i In {1:6}
  Line(i) = {i, i % 6 + 1};
EndFor
Curve Loop(1) = {1:6}; Plane Surface(1) = {1};
Physical Curve("drain", 1) = {1, 6};
Physical Curve("inflow", 2) = {2:5};
Physical Surface("soil", 3) = {1};
