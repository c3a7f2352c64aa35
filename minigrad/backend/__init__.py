"""Arrays, dtypes, devices and strides. Nothing here knows about gradients."""
