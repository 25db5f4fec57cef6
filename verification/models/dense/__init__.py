"""Networks with every weight written out: deep, convolutional, or a user's. They share the words of `shallow`."""
