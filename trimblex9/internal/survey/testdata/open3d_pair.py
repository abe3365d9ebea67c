"""Registers two scans with Open3D's global pipeline: FPFH features, RANSAC, then point-to-plane ICP.

Usage: open3d_pair.py VOXEL_M A.ply B.ply
Prints the seconds from loaded points to pose, and B's pose in A's frame: turn (radians), x, y, z.
"""

import math
import sys
import time

import open3d as o3d

reg = o3d.pipelines.registration
near = o3d.geometry.KDTreeSearchParamHybrid
voxel = float(sys.argv[1])
a, b = (o3d.io.read_point_cloud(path) for path in sys.argv[2:4])
o3d.utility.random.seed(1)


def describe(scan):
    thin = scan.voxel_down_sample(voxel)
    thin.estimate_normals(near(2 * voxel, 30))
    thin.orient_normals_towards_camera_location()
    return thin, reg.compute_fpfh_feature(thin, near(5 * voxel, 100))


start = time.perf_counter()
(thin_a, features_a), (thin_b, features_b) = describe(a), describe(b)
reach = 1.5 * voxel
checks = [reg.CorrespondenceCheckerBasedOnEdgeLength(0.9), reg.CorrespondenceCheckerBasedOnDistance(reach)]
pose = reg.registration_ransac_based_on_feature_matching(
    thin_b, thin_a, features_b, features_a, True, reach,
    reg.TransformationEstimationPointToPoint(False), 3, checks, reg.RANSACConvergenceCriteria(100000, 0.999),
).transformation
a.estimate_normals(near(0.3, 30))
for reach in (reach, 0.1):
    pose = reg.registration_icp(b, a, reach, pose, reg.TransformationEstimationPointToPlane()).transformation
print(time.perf_counter() - start, math.atan2(pose[1, 0], pose[0, 0]), *pose[:3, 3])
