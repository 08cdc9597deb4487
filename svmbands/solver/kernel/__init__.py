"""The kernel SVM's dual."""
