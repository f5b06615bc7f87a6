"""Instanced drawing with OpenGL, in 2D and 3D.

An *instance* is one shape on screen, and one row of a float32 buffer, so a whole column of
entities is drawn by one call. The *canvas* draws flat shapes and text in call order. A
*sprite* is a shape that shows an *image*, or one *frame* of an image that is a *sheet*. A *scene*
draws *solids*, which are the spheres, boxes and capsules of collision, as a *camera* sees them.
"""
