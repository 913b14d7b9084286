print(0.1 + 0.2, 1e15, 1e16, 123456789012345680.0, 1e-4, 1e-5, 5e-324, 1.7976931348623157e308, -0.0, 1e22, 1e23)
# Two shortest texts are equally near to each of these; the even one wins.
print(2.0**-25, 562949953421312.25, 562949953421312.75)
